"""A proxy for objects in gensim_server.py. gensim has no build for Python 3.15."""

import operator
import pickle


class RemoteObject:
    """Forwards attribute access, calls and indexing. Arguments and plain results are copied."""

    def __init__(self, process, index=0):
        vars(self).update(_process=process, _index=index)

    def _apply_remotely(self, function, *arguments):
        pickle.dump((self._index, function, arguments), self._process.stdin)
        self._process.stdin.flush()
        is_remote, result = pickle.load(self._process.stdout)
        if isinstance(result, Exception):
            raise result
        return RemoteObject(self._process, result) if is_remote else result

    def __getattr__(self, name):
        return self._apply_remotely(getattr, name)

    def __setattr__(self, name, value):
        self._apply_remotely(setattr, name, value)

    def __call__(self, *arguments, **keywords):
        return self._apply_remotely(operator.methodcaller("__call__", *arguments, **keywords))

    def __getitem__(self, key):
        return self._apply_remotely(operator.getitem, key)

    def __contains__(self, key):
        return self._apply_remotely(operator.contains, key)

    def __len__(self):
        return self._apply_remotely(len)
