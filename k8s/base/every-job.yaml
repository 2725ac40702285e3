# What all pods share. every-deployment.yaml says the same of a Deployment's pods.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: every-job
spec:
  concurrencyPolicy: Forbid
  timeZone: Etc/UTC
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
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
