"""Hold each window's rows to the rules of the manifest."""

from collections.abc import Sequence

from driftgauge.api.checks.quality import QualityRule, QualitySpec
from driftgauge.api.reasons import Reason
from driftgauge.api.result import measure
from driftgauge.checks.base import Check, Observed, Verdicts
from driftgauge.checks.quality.counting import Counted, Violations, columns_of, read_rules
from driftgauge.checks.quality.rules import Mark
from driftgauge.rows.roles import Roles
from driftgauge.rows.rows import Outline
from driftgauge.serialization import Plain
from driftgauge.sources.source import Span
from driftgauge.verdict.figures import Bound
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.wording import told_apart

_EXAMPLE_IDS = 5


class QualityCheck(Check[QualitySpec, Plain]):
    """One rule's failure fails the result, but the others are still judged."""

    learns = False
    reads_features = False
    reads_labels = "all"
    rebuilt_windows = 0

    @classmethod
    def sample_rows(cls, settings: QualitySpec) -> int:
        return 0

    @classmethod
    def streamed_columns(cls, settings: QualitySpec, roles: Roles, rows: Outline) -> list[str]:
        """Return only the late columns, for the lookup of labels. No rule reads the reference."""
        named = columns_of(read_rules(settings.rules, rows)) if rows.late else []
        return [name for name in named if name in rows.late]

    def accumulator(self, rows: Outline, spans: Sequence[Span]) -> Violations:
        rules, zone = read_rules(self.settings.rules, rows), self.context.spec.schedule.time_zone
        return Violations(rules, rows, self.context.roles.id, spans, zone)

    def measure(self, window: Observed) -> Outcome:
        outcome, examples = Outcome(), []
        for rule in self.settings.rules:
            found: Counted = window.accumulated[rule.name]
            if found.problem:
                outcome.notes.append(f"Rule {rule.name} failed: {found.problem}")
                outcome.failed = True
            elif found.late and window.labels.due:
                outcome.notes.append(f"Rule {rule.name} waits {window.labels.maturing}")
            elif not found.has_judged_a_row:
                outcome.notes.append(f"Rule {rule.name} judged no row, as it meets a null in each.")
                outcome.is_unsure = True
            else:
                ratio, labels = found.violations / window.rows, {"rule": rule.name}
                values = {"violations": found.violations, "violation_ratio": ratio}
                outcome.measurements += measure(values | {"tolerance": rule.tolerance}, **labels)
                outcome.bounds.append(
                    Bound(Reason.RULE_BROKEN, labels, rule.name, ratio, maximum=rule.tolerance)
                )
                examples += [{"rule": rule.name, **row} for row in found.examples]
        outcome.details = {"violations": examples} if examples else {}
        outcome.judged = bool(outcome.bounds)
        return outcome

    def annotate(self, window: Observed, outcome: Outcome, verdicts: Verdicts) -> None:
        rules = {rule.name: rule for rule in self.settings.rules}
        counted: dict[str, Counted] = window.accumulated
        for finding in outcome.findings:
            name = finding["labels"]["rule"]
            finding["message"] = _message(rules[name], counted[name], window.rows)
            ids = dict.fromkeys(row["id"] for row in counted[name].examples)
            if examples := [each for each in ids if each is not None][:_EXAMPLE_IDS]:
                finding["examples"] = examples
            if counted[name].late:
                finding["needsLabels"] = True
        outcome.findings.sort(key=lambda finding: -counted[finding["labels"]["rule"]].violations)


def _message(rule: QualityRule, found: Counted, rows: int) -> str:
    """Word a broken rule, with no id or value of a row, as it becomes a label in Prometheus."""
    share, tolerance = told_apart(100 * found.violations / rows, 100 * rule.tolerance)
    message = f"{rule.name} is broken in {found.violations:,} of {rows:,} rows ({share}%)"
    if unreadable := found.marks[Mark.UNREADABLE]:
        message += f", in {unreadable:,} by a value that it cannot read"
    return message + (f"; {tolerance}% is tolerated" if rule.tolerance else "")
