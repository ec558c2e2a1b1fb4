"""Real etcd, kube-apiserver and kube-controller-manager, as processes on loopback."""

import secrets
from contextlib import ExitStack

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.kube_api import ApiError, KubeApi
from tests.support.programs import conda_program, free_port, running, wait_until

_CONTROLLERS = (
    "job,garbagecollector,ttl-after-finished,podgc,namespace,serviceaccount,"
    "clusterrole-aggregation,resourcequota,deployment,replicaset"
)


class ControlPlane:
    """The programs keep their data and logs in `folder`, and stop when `stack` closes."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self.etcd_url, self._port = f"http://127.0.0.1:{free_port()}", free_port()
        certificate = folder / "certificates" / "apiserver.crt"
        self.api = KubeApi(f"https://127.0.0.1:{self._port}", certificate, secrets.token_hex())
        self.kubeconfig = self.api.write_kubeconfig(folder / "kubeconfig")
        self._write_credentials()
        self._start_etcd()
        self._api_server_stack = stack.enter_context(ExitStack())
        self.start_api_server()

    def start_api_server(self):
        key = self.folder / "service-accounts.key"
        self._api_server = self._run(
            self._api_server_stack,
            conda_program("kubernetes-server", "kube-apiserver"),
            f"--etcd-servers={self.etcd_url}",
            f"--secure-port={self._port}",
            f"--cert-dir={self.api.certificate.parent}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--authorization-mode=RBAC",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--allow-privileged",
            "--watch-cache=false",  # It needs progress reports that this etcd does not send.
        )
        # After a SIGTERM it would wait for every open watch.
        self._api_server_stack.callback(self._api_server.kill)
        wait_until(self._is_ready, "the API server")

    def stop_api_server(self):
        self._api_server_stack.close()

    def start_controllers(self):
        """Call this after the CRDs are in: the garbage collector looks for new kinds only
        twice a minute."""
        self._run(
            self._stack,
            conda_program("kubernetes-server", "kube-controller-manager"),
            f"--kubeconfig={self.kubeconfig}",
            f"--controllers={_CONTROLLERS}",
            "--secure-port=0",
            "--leader-elect=false",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        )

    def _write_credentials(self):
        key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        (self.folder / "service-accounts.key").write_bytes(key)
        (self.folder / "tokens.csv").write_text(f"{self.api.token},admin,admin,system:masters\n")

    def _start_etcd(self):
        peer = f"http://127.0.0.1:{free_port()}"
        self._run(
            self._stack,
            conda_program("etcd", "etcd"),
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",
        )

    def _run(self, stack, program, *arguments):
        log = self.folder / f"{program.name}.log"
        return stack.enter_context(running([program, *arguments], log, env={}))

    def _is_ready(self):
        if self._api_server.poll() is not None:
            log = (self.folder / "kube-apiserver.log").read_text()
            raise RuntimeError(f"kube-apiserver stopped:\n{log[-2000:]}")
        try:
            return self.api.request("GET", "/readyz") == "ok"
        except ApiError:
            return False
