import argparse

from tensorflow import keras

parser = argparse.ArgumentParser()
parser.add_argument("-m", "--model", default="detector.model")
args = vars(parser.parse_args([]))


def load():
    return keras.models.load_model(args["model"], compile=False)
