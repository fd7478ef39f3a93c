"""Trains the penguins classifier and exports it to the folder given. Needs TensorFlow 2.8."""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import tensorflow as tf

MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
VOCABULARIES = {"island": ["Biscoe", "Dream", "Torgersen"], "sex": ["female", "male"]}


def training_rows() -> Any:
    table = pd.read_csv(Path(__file__).with_name("penguins.csv")).dropna(subset=MEASURES)
    table = table.fillna("NA").reset_index(drop=True).astype(dict.fromkeys(MEASURES, "float32"))
    table = table[table.index % 5 != 4]
    features = {name: table[name].to_numpy() for name in [*MEASURES, *VOCABULARIES]}
    return tf.data.Dataset.from_tensors((features, table["species"].to_numpy())).repeat()


def serving_inputs() -> Any:
    types = dict.fromkeys(MEASURES, tf.float32) | dict.fromkeys(VOCABULARIES, tf.string)
    inputs = {name: tf.compat.v1.placeholder(dtype, [None], name) for name, dtype in types.items()}
    return tf.estimator.export.ServingInputReceiver(inputs, inputs)


def main(folder: str) -> None:
    column = tf.feature_column
    columns = [column.numeric_column(name) for name in MEASURES]
    for name, words in VOCABULARIES.items():
        columns.append(
            column.indicator_column(column.categorical_column_with_vocabulary_list(name, words))
        )
    with tempfile.TemporaryDirectory() as scratch:
        classifier = tf.estimator.BoostedTreesClassifier(
            columns,
            n_batches_per_layer=1,
            model_dir=scratch,
            n_classes=3,
            label_vocabulary=["Adelie", "Chinstrap", "Gentoo"],
            n_trees=50,
            max_depth=4,
            learning_rate=0.1,
            l2_regularization=0.01,
        )
        classifier.train(training_rows)
        shutil.move(classifier.export_saved_model(scratch, serving_inputs).decode(), folder)


if __name__ == "__main__":
    main(sys.argv[1])
