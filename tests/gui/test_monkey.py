from tests.gui.monkey import CHECK_EVERY, Monkey


def test_random_actions_leave_nothing_stale_broken_or_running(qapp, broken, prepared, home, tmp_path):
    prepared(home)
    with Monkey(0, tmp_path, [None, broken], is_heavy=False) as monkey:
        monkey.act(3 * CHECK_EVERY - 1)
        monkey.window.translate.source.set_text("Der Hund schläft.")  # The actions may have left no text.
        monkey.check()
    assert monkey.compared > 0
