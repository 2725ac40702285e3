apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: conceptmine-miner
spec:
  scaleTargetRef: {name: conceptmine-miner}
  # Never 0: the miners also expire evidence, and report the lag that the alerts read.
  minReplicaCount: 2
  # KEDA also stops at the number of partitions.
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change is a rebalance, and a short burst is soon caught up with.
        scaleUp: {stabilizationWindowSeconds: 120}
        scaleDown: {stabilizationWindowSeconds: 900}
  triggers:
    - type: kafka
      # With no topic named, the lag is that of all the group's topics.
      metadata:
        bootstrapServersFromEnv: CONCEPTMINE_KAFKA_SERVERS
        consumerGroupFromEnv: CONCEPTMINE_KAFKA_GROUP
        # For each miner: one full batch.
        lagThreshold: "500000"
        offsetResetPolicy: earliest
        # The oldest Kafka that conceptmine works with. Kafka 4 no longer speaks KEDA's default, 1.0.
        version: 2.8.0
        # Or scram_sha256, scram_sha512. For a Kafka without passwords, remove from here on.
        sasl: plaintext
        tls: enable
      authenticationRef: {name: conceptmine-kafka}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: conceptmine-kafka
spec:
  secretTargetRef:
    - {parameter: username, name: conceptmine-credentials, key: CONCEPTMINE_KAFKA_USERNAME}
    - {parameter: password, name: conceptmine-credentials, key: CONCEPTMINE_KAFKA_PASSWORD}
    # - {parameter: ca, name: conceptmine-certificates, key: kafka-ca.pem}
