"""From an input to its subjects."""

from wat_lsp.check.options import ERRORS_ONLY, CheckOptions
from wat_lsp.cli.shared.batch import NoModule
from wat_lsp.cli.shared.console import HAS_ERRORS, Failure, warn
from wat_lsp.cli.shared.inputs import InputFile
from wat_lsp.diagnostics.wording import count
from wat_lsp.views.reading import read_subjects
from wat_lsp.views.refusals import NoSubject
from wat_lsp.views.subject import Subject
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.workspace import Workspace


def load_subjects(
    source: InputFile, selector: str | None = None, packs: bool = False
) -> list[Subject]:
    """Returns its modules, or the functions that `--func` selects.

    Raises Rejected, Failure or NoModule. A binary component has a size even without a module.
    """
    try:
        subjects = read_subjects(source.content, source.kind, options_for(source), selector, packs)
    except NoSubject as reason:
        raise Failure(f"{source.name}: {reason}") from None
    if not subjects and source.binary is None:
        raise NoModule
    return subjects


def title_line(subject: Subject) -> str:
    """Returns a comment that says which core module it is from, if it is from a component."""
    return f";; {subject.stored.title}\n" if subject.stored.title else ""


def load_only_module(source: InputFile, packs: bool = False) -> Subject:
    subjects = read_subjects(source.content, source.kind, options_for(source), packs=packs)
    if source.kind is Kind.SCRIPT and any(one.stored.title for one in subjects):
        raise Failure(f"{source.name}: the script holds a component; build it from a .wat file")
    if len(subjects) != 1:
        found = count(len(subjects), "module")
        raise Failure(f"{source.name}: the script holds {found}, and a binary holds one")
    return subjects[0]


def options_for(source: InputFile) -> CheckOptions:
    """Returns the `features` of the nearest wat-lsp.toml, and no lints, which stop no build.

    Raises Failure if that file leaves them in doubt.
    """
    workspace = Workspace()
    if found := workspace.settings_file(source.folder):
        if found.features_fault:
            raise Failure(f"{source.name}: {found.path}: {found.features_fault}", HAS_ERRORS)
        warn(source.name, [f"{found.path}: {problem.message}" for problem in found.problems])
    return CheckOptions(workspace.settings_in(source.folder).features, ERRORS_ONLY.lints)
