// Jobs, with the chosen one's output as it comes.
/** @import { Job, JobRow } from "tools" */
/** @import { Context, View } from "../types.d.ts" */
import { drawer, fill, h } from "../dom.js";
import { when } from "../format.js";
import { icon } from "../icons.js";
import { plainOutput } from "../text.js";
import { button, choice, emptyState, loading, pill, screen, split } from "../widgets.js";

const ACTIVE = ["starting", "queued", "running", "stopping"];
const MOST_JOBS = 100;
const LINES = 1000;
const MOST_CHARACTERS = 300_000;

/** @param {Context} context @returns {View} */
export function jobsView(context) {
  const listJobs = context.api.watch("job_list");
  /** @type {JobRow[]} */
  let jobs = [];
  /** @type {ReturnType<typeof jobPane> | undefined} */
  let pane;
  const listing = h("div", "scrolls choices");
  const panes = split(listing);
  const element = h("section", "view", loading());
  const drawWhole = drawer(element, (/** @type {boolean} */ any) =>
    any
      ? panes.element
      : emptyState("jobs", "No jobs", "Servers, watchers and long builds appear here, with their output."),
  );

  /** @param {string} id */
  function choose(id) {
    pane = jobPane(context, id, panes.back());
    fill(panes.detail, pane.parts);
    context.wake();
    draw();
  }

  function draw() {
    const rows = jobs.map(({ job_id, name, command, status }) =>
      choice(job_id, job_id === pane?.id, () => (choose(job_id), panes.showDetail(true)), [
        h("span", "stack", h("span", "clipped name", name), h("code", "clipped soft small", command)),
        pill(status),
      ]),
    );
    fill(listing, rows);
  }

  return {
    element,
    async refresh() {
      const listed = await listJobs({ limit: MOST_JOBS });
      if (listed) {
        jobs = listed.jobs;
        if (!jobs.length) pane = undefined;
        else if (jobs.some((job) => job.job_id === pane?.id)) draw();
        else choose(jobs[0].job_id);
        drawWhole(jobs.length > 0);
      }
      await pane?.refresh();
    },
  };
}

/** @param {Context} context @param {string} id @param {HTMLElement} back */
function jobPane({ api, place }, id, back) {
  let tail = api.watch("job_tail");
  const output = screen("Job output");
  const [bar, footer] = [h("div", "bar", back), h("p", "footer soft small")];
  const target = { job_id: id, logical_session_id: place.sessionId };
  let [text, attempt] = ["", 0];
  /** @type {number | null} */
  let cursor = null;

  const drawBar = drawer(bar, (/** @type {Pick<Job, "name" | "command" | "status">} */ { name, command, status }) => [
    back,
    h("div", "stack", h("h3", "clipped", name), h("code", { class: "clipped soft small", title: command }, command)),
    ACTIVE.includes(status)
      ? button([icon("stop"), "Stop"], () => api.act("job_stop", target), { "data-focus": "action" })
      : button([icon("retry"), "Retry"], () => api.act("job_retry", target), { "data-focus": "action" }),
  ]);

  /** @returns {Promise<void>} */
  async function refresh() {
    const news = await tail({ job_id: id, lines: LINES, cursor });
    if (!news) return;
    const { name, command, status, attempts, exit_code, error, last_started_at, slurm } = news.job;
    // A retry has a fresh log, and a flood is better joined at its end than followed page by page.
    if (cursor !== null && (attempts !== attempt || news.truncated)) {
      [cursor, tail] = [null, api.watch("job_tail")];
      return refresh();
    }
    text = ((cursor === null ? "" : text) + news.output).slice(-MOST_CHARACTERS);
    [cursor, attempt] = [news.cursor, attempts];
    output.show(plainOutput(text));
    drawBar({ name, command, status });
    const facts = [
      `started ${when(last_started_at)}`,
      exit_code !== null && `exit code ${exit_code}`,
      attempts > 1 && `attempt ${attempts}`,
      slurm?.id && `Slurm job ${slurm.id}`,
      slurm?.reason && `waiting: ${slurm.reason}`,
      ...Object.entries(slurm?.tasks ?? {}).map(([state, count]) => `${count} ${state}`),
      slurm?.tasks && "the first task's log",
      error,
    ];
    fill(footer, pill(status), facts.filter(Boolean).join(" · "));
  }

  return { id, parts: [bar, output.element, footer], refresh };
}
