from tests.workers.trees import begin, ending


def test_a_task_is_taken_back_on_a_worker_with_what_was_sent_there(controller, lab, workspace):
    task = controller.data("session_manage", action="start")["session_id"]
    (lab.workspace / "a").write_text("one\n")
    (workspace / "sent").write_text("data\n")
    ran = controller.data("run_shell", machine="lab", command="echo two > a", logical_session_id=task)
    assert ran["changed"] == [{"path": "a", "action": "modified"}]
    sent = ending(controller, begin(controller, "sent", "lab:in/sent", logical_session_id=task))
    assert sent["status"] == "succeeded"
    listed = controller.data("checkpoint", action="list", machine="lab", session_id=task)["changes"]
    assert [(step["tool"], step["changed"][0]["path"]) for step in listed] == [
        ("remote_transfer", "in/sent"),
        ("run_shell", "a"),
    ]
    assert sent["result"]["change_id"] == listed[0]["change_id"]
    controller.data("checkpoint", action="restore", machine="lab", session_id=task)
    assert (lab.workspace / "a").read_text() == "one\n" and not (lab.workspace / "in").exists()
