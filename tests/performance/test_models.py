import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from tests.support.conversions import COLUMNS, traffic
from tests.support.models import save_model
from tests.support.monitors import run, write_monitor

INPUTS = ["signal", "amount"]


def judged(folder, names, cuts, **settings):
    """Monitor a classifier of `names` with no logged prediction."""

    def labelled(rows):
        noisy = rows.signal + np.random.default_rng(len(rows)).logistic(0, 0.4, len(rows))
        return rows.drop(columns="score").assign(
            converted=np.array(names)[np.digitize(noisy, cuts)]
        )

    training, rows = labelled(traffic(3, 2)), labelled(traffic(2, 1, rows=6000))
    model = LogisticRegression(max_iter=500).fit(training[INPUTS], training.converted)
    manifest = write_monitor(
        folder,
        labelled(traffic(1, 20, first_day=-20)),
        rows,
        model={"uri": save_model(folder / "model", model, training[INPUTS])},
        columns={role: name for role, name in COLUMNS.items() if role != "prediction"},
        checks={"performance": settings},
    )
    [result] = run(manifest, checks=["performance"])
    assert (result.status, result.message) == ("ok", "")
    return result, rows.converted, model.predict(rows[INPUTS]), model.predict_proba(rows[INPUTS])


@pytest.mark.parametrize("settings", [{}, {"positiveClass": "Left"}])
def test_the_models_second_class_is_positive_unless_the_first_is_named(tmp_path, settings):
    result, truth, said, chances = judged(tmp_path, ["Stayed", "Left"], [0.5], **settings)
    recall = metrics.recall_score(truth, said, pos_label=settings.get("positiveClass", "Stayed"))
    assert result.value("realized", metric="recall") == pytest.approx(recall)
    auc = metrics.roc_auc_score(truth, chances[:, 1])
    assert result.value("realized", metric="roc_auc") == pytest.approx(auc)
    assert result.value("estimated", metric="roc_auc") == pytest.approx(auc, abs=0.02)


def test_a_multiclass_model_gives_the_probabilities_behind_its_classes(tmp_path):
    result, truth, said, chances = judged(tmp_path, ["low", "Mid", "high"], [-0.5, 0.7])
    expected = {
        "roc_auc": metrics.roc_auc_score(truth, chances, multi_class="ovr"),
        "log_loss": metrics.log_loss(truth, chances),
        "f1": metrics.f1_score(truth, said, average="macro"),
    }
    assert {name: result.value("realized", metric=name) for name in expected} == pytest.approx(
        expected
    )
    assert result.value("estimated", metric="f1") == pytest.approx(expected["f1"], abs=0.02)
