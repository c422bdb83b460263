"""`balm study`."""

import sys
from argparse import Namespace
from importlib.util import find_spec

from balm_cli.output import say, use_utf8
from balm_cli.training import STOPPED, described
from trainers.events import Event
from trainers.journal import StopRequested
from trainers.studies.records import parse_conditions


def run_study(arguments: Namespace) -> int:
    use_utf8()
    conditions = parse_conditions(vars(arguments))
    from trainers.studies.bridges import BridgeStudy
    from trainers.studies.data import DataStudy
    from trainers.studies.lab import Lab
    from trainers.studies.thesis import ThesisStudy

    machine = {name: getattr(arguments, name) for name in ("device", "precision", "data_folder")}
    lab = Lab(arguments.out, conditions, machine, _show)
    studies: dict[str, type[ThesisStudy | DataStudy | BridgeStudy]]
    studies = {"thesis": ThesisStudy, "data": DataStudy, "bridges": BridgeStudy}
    try:
        findings = studies[arguments.name](lab).findings()
    except StopRequested:
        say("Stopped. The same command goes on from here.")
        return STOPPED
    sys.stdout.write(str(findings))
    findings.write(lab.folder / f"{arguments.name}.md")
    if find_spec("matplotlib"):
        findings.draw(lab.folder / f"{arguments.name}.png")
    else:
        say("For the plots, install matplotlib and repeat the command; nothing is trained again.")
    return 0


def _show(trial: str, event: Event) -> None:
    if line := described(event):
        say(f"{trial}: {line}" if trial else line)
