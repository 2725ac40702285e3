# Production with one component. For both, name them in the production overlay.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: conceptmine
resources: [../production]
components: [../../components/service-monitor]
