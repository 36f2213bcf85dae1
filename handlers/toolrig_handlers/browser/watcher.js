// Runs in each frame before the page's own scripts, and notes what reader.js could not find out later.
// Its value is the frame's memory. Running it again changes nothing.
(window[Symbol.for("toolrig")] ??= (() => {
  const closedRoots = new WeakMap();
  const revealed = new WeakSet();

  // A "show password" button turns the field into a plain one.
  const typeChanges = new MutationObserver((changes) => {
    for (const { target, oldValue } of changes) if (oldValue?.toLowerCase() === "password") revealed.add(target);
  });
  const watch = (root) => typeChanges.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
  watch(document);

  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host, options) {
      const root = attach.apply(host, options);
      if (root.mode === "closed") closedRoots.set(host, root);
      watch(root);
      return root;
    },
  });

  // A script that cannot be parsed has no stack, so Playwright does not know its place. history.py reads this message.
  const debug = console.debug;
  addEventListener("error", ({ error, filename, lineno, colno }) => {
    if (error instanceof SyntaxError && filename) debug(`toolrig-place ${filename}:${lineno}:${colno}`);
  });

  const isPassword = (element) =>
    element.localName === "input" &&
    (element.type === "password" ||
      revealed.has(element) ||
      /-password\b/.test(element.autocomplete) ||
      /disc|circle|square/.test(getComputedStyle(element).webkitTextSecurity));

  // Older sites give names such as Map to things of their own.
  const builtIns = { Set, Node, Reflect, stringify: JSON.stringify };
  return { refs: new Map(), named: new WeakMap(), closedRoots, isPassword, builtIns };
})())
