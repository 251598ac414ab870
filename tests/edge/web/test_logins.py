import pytest

from edge.web.accounts import set_account
from edge.web.logins import CHANGE_S, Logins
from edge.web.refusal import Refusal
from edge.web.throttle import Throttle
from tests.edge.web.line import PASSWORD, USER


def test_a_guesser_gets_few_tries_and_locks_out_nobody_else():
    throttle, now, guesses = Throttle(), 0.0, 0
    while now < 86_400:
        throttle.succeed("guesser", "own account")
        throttle.fail("guesser", USER, now)
        now, guesses = now + max(1, throttle.wait_s("guesser", now)), guesses + 1
    assert 200 < guesses <= 300
    assert throttle.wait_s("operator", now - 1) == 0 < throttle.wait_s("guesser", now - 1)


def test_the_right_to_change_lapses_and_a_new_password_ends_the_session(tmp_path):
    now = 0.0
    set_account(tmp_path, USER, PASSWORD)
    logins = Logins(tmp_path, lambda: now)
    token = logins.keep(logins.verify(USER, PASSWORD, "screen"))
    for renew in (True, False):
        now += 0.9 * CHANGE_S
        logins.allow_change(logins.find(token), renew)
    now += 0.2 * CHANGE_S
    with pytest.raises(Refusal, match="log in again"):
        logins.allow_change(logins.find(token), True)
    set_account(tmp_path, USER, "another password")
    assert logins.find(token) is None
