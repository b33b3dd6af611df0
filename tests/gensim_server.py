"""Serves gensim's `KeyedVectors` over pickles on stdin and stdout, in an interpreter that has gensim."""

import pickle
import sys

from gensim.models import KeyedVectors


def main():
    objects = [KeyedVectors]
    while sys.stdin.buffer.peek():
        index, function, arguments = pickle.load(sys.stdin.buffer)
        try:
            result = function(objects[index], *arguments)
        except Exception as error:
            result = error
        if is_remote := isinstance(result, KeyedVectors) or callable(result):
            objects.append(result)
        pickle.dump((is_remote, len(objects) - 1 if is_remote else result), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
