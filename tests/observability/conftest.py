from tests.support.cluster import cluster, kubelet, namespace, operator  # noqa: F401
