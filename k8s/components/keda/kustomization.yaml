# Scales the miners on their group's lag. It needs KEDA 2.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [scaling.yaml]

patches:
  # Else each `kubectl apply` would undo the scaling.
  - target: {kind: Deployment, name: conceptmine-miner}
    patch: |
      - {op: remove, path: /spec/replicas}
