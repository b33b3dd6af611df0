"""JAX's process-wide settings, which a command may change and a library should not."""

import re
from dataclasses import dataclass

import jax

from sentjax.utils.cache import get_cache_directory, remove_corrupt_xla_entries
from sentjax.utils.errors import InputError
from sentjax.utils.options import option


def enable_compilation_cache() -> None:
    """Enables JAX's persistent compilation cache, unless a cache directory is already configured."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(get_cache_directory("xla")))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        remove_corrupt_xla_entries(get_cache_directory("xla"))


@dataclass(frozen=True)
class ClusterFlags:
    distributed: bool = option(False, "Join the other hosts of a TPU pod, a Slurm job or an Open MPI job.")
    coordinator: str | None = option(None, "To join hosts manually: ADDRESS:PORT of host 0.")
    hosts: int | None = option(None, "With --coordinator: the number of hosts.")
    host: int | None = option(None, "With --coordinator: this host's index, from 0.")

    def join_cluster(self) -> None:
        is_passed = [value is not None for value in (self.coordinator, self.hosts, self.host)]
        if any(is_passed) and not all(is_passed):
            raise InputError("--coordinator, --hosts and --host must be passed together")
        if not (any(is_passed) or self.distributed):
            return
        # JAX's preemption service would catch SIGTERM. Nothing here polls it, so the signal would be ignored.
        jax.config.update("jax_enable_preemption_service", False)
        if self.coordinator is None:
            _join_detected_cluster()
        else:
            self._join_coordinator(self.coordinator)

    def _join_coordinator(self, address: str) -> None:
        if not (port := re.fullmatch(r".+:([0-9]+)", address)) or not 0 < int(port[1]) < 1 << 16:
            raise InputError(
                f"--coordinator needs an address and a port, as in localhost:8476, not {address!r}"
            )
        if self.host not in range(self.hosts or 0):
            raise InputError("--host must be at least 0 and less than --hosts")
        jax.distributed.initialize(
            address,
            self.hosts,
            self.host,
            cluster_detection_method="deactivate",
            coordinator_bind_address=address,  # by default it binds to every interface
        )


def _join_detected_cluster() -> None:
    try:
        jax.distributed.initialize()
    except ValueError as error:
        raise InputError(
            f"--distributed found no TPU pod, srun or Open MPI job to join ({error}): "
            "pass --coordinator, --hosts and --host instead"
        ) from error
