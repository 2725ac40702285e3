# What all pods share. every-job.yaml says the same of a CronJob's pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-deployment
spec:
  template:
    spec:
      # Kubernetes would set variables named after each Service, which would look like our settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        fsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: conceptmine
          image: conceptmine
          envFrom:
            - configMapRef: {name: conceptmine-settings}
            - secretRef: {name: conceptmine-credentials, optional: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            - {name: certificates, mountPath: /certificates, readOnly: true}
      volumes:
        - name: scratch
          emptyDir: {}
        - name: certificates
          secret: {secretName: conceptmine-certificates, optional: true, defaultMode: 0440}
