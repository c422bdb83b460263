"""The thesis's claims put to the test. A study is a series of trials, and a trial one run of the one loop."""
