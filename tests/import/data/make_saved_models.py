"""Writes the tiny SavedModels in saved_models/, and records TensorFlow's answers.

Run it with TensorFlow 2.8, the last that has boosted trees. The rows are made up.
"""

import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from google.protobuf import text_format
from tensorflow.core.kernels.boosted_trees import boosted_trees_pb2

FOLDER = Path(__file__).parent / "saved_models"
ROWS = "x,city\n0.5,Oslo\n-1,Rome\n3,Lima\n12,Oslo\n"
FEEDS = {"x:0": [0.5, -1, 3, 12], "city:0": ["Oslo", "Rome", "Lima", "Oslo"]}
ENSEMBLE = """
trees {
  nodes { bucketized_split { feature_id: 0 threshold: 1 left_id: 1 right_id: 2 } }
  nodes { bucketized_split { feature_id: 2 threshold: 0 left_id: 3 right_id: 4 } }
  nodes { leaf { scalar: 2 } }
  nodes { leaf { scalar: -1 } }
  nodes { leaf { scalar: 0.5 } }
}
trees {
  nodes { bucketized_split { feature_id: 3 threshold: 0 left_id: 1 right_id: 2 } }
  nodes { leaf { scalar: -0.25 } }
  nodes { leaf { scalar: 0.25 } }
}
tree_weights: [1, 1]
tree_metadata { is_finalized: true }
tree_metadata { is_finalized: true }
"""
# The outputs of each signature.
Signatures = dict[str, dict[str, Any]]


def city_codes(city: Any) -> Any:
    codes = tf.lookup.KeyValueTensorInitializer(["Oslo", "Rome"], [0, 1], value_dtype=tf.int64)
    return tf.lookup.StaticHashTable(codes, -1, name="cities").lookup(city)


def boosted_trees(x: Any, city: Any) -> Signatures:
    """Prepares its features as an Estimator does."""
    ops = tf.raw_ops
    handle = ops.BoostedTreesEnsembleResourceHandleOp(shared_name="trees")
    ensemble = text_format.Parse(ENSEMBLE, boosted_trees_pb2.TreeEnsemble()).SerializeToString()
    create = ops.BoostedTreesCreateEnsemble(
        tree_ensemble_handle=handle, stamp_token=0, tree_ensemble_serialized=ensemble
    )
    tf.add_to_collection(tf.GraphKeys.TABLE_INITIALIZERS, create)
    features = [
        *ops.BoostedTreesBucketize(float_values=[x], bucket_boundaries=[[0.0, 2.5, 9.0]]),
        *tf.unstack(tf.cast(tf.one_hot(city_codes(city), 2), tf.int32), axis=1),
        ops.Bucketize(input=x * 2, boundaries=[1.0, 8.0]),
    ]
    logits = ops.BoostedTreesPredict(
        tree_ensemble_handle=handle,
        bucketized_features=[tf.expand_dims(each, 1) for each in features],
        logits_dimension=1,
    )
    return {"predict": {"logits": logits, "logistic": tf.sigmoid(logits)}}


def lone_signature(x: Any, city: Any) -> Signatures:
    return {"score": {"y": boosted_trees(x, city)["predict"]["logistic"]}}


def conditionals(x: Any, _: Any) -> Signatures:
    weight = tf.get_variable("weight", initializer=2.0, use_resource=False)
    total = tf.reduce_sum(x, name="total")
    y = tf.cond(total > 0, lambda: tf.cond(total > 99, lambda: x, lambda: x * weight), lambda: -x)
    training = tf.placeholder_with_default(False, [])
    y = tf.cond(training, lambda: y * tf.random.uniform([]), lambda: y + 1)
    return {"serving_default": {"y": y}}


def transform(x: Any, city: Any) -> Signatures:
    """Gives the features of forests/xgb_binary_logistic.json, and reads an asset."""
    path = Path(tempfile.mkdtemp()) / "cities.txt"
    path.write_text("Lima\nRome\n")
    lines = tf.lookup.TextFileInitializer(str(path), tf.string, -2, tf.int64, -1)
    code = tf.lookup.StaticHashTable(lines, -1, name="cities").lookup(city)
    return {"serving_default": {"body mass": x / 4, "seen_at": 1_700_000_000 + 200 * code}}


def unsupported(x: Any, _: Any) -> Signatures:
    loop = tf.while_loop(lambda y: y[0] < 9, lambda y: y * 2, [x])
    return {
        "plain": {"y": x + 1},
        "noisy": {"y": x + tf.random.normal([], name="noise")},
        "loop": {"y": tf.reshape(loop, [-1])},
    }


def save(build: Callable[[Any, Any], Signatures]) -> dict[str, Any]:
    with tf.Graph().as_default(), tf.Session() as session:
        inputs = {
            "x": tf.placeholder(tf.float32, [None], "x"),
            "city": tf.placeholder(tf.string, [None], "city"),
        }
        signatures = build(*inputs.values())
        initializer = tf.tables_initializer()
        session.run([tf.global_variables_initializer(), initializer])
        builder = tf.saved_model.Builder(str(FOLDER / build.__name__))
        builder.add_meta_graph_and_variables(
            session,
            ["serve"],
            {
                name: tf.saved_model.predict_signature_def(inputs, outputs)
                for name, outputs in signatures.items()
            },
            assets_collection=tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS),
            main_op=initializer,
            strip_default_attrs=True,
        )
        builder.save()
        name, outputs = next(iter(signatures.items()))
        answers = {
            key: np.ravel(each).tolist() for key, each in session.run(outputs, FEEDS).items()
        }
    return {"model": build.__name__, "rows": "rows.csv", "signature": name, "answers": answers}


def main() -> None:
    tf.disable_control_flow_v2()
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    (FOLDER / "rows.csv").write_text(ROWS)
    models = (boosted_trees, lone_signature, conditionals, transform, unsupported)
    (FOLDER / "answers.jsonl").write_text("".join(json.dumps(save(each)) + "\n" for each in models))


if __name__ == "__main__":
    main()
