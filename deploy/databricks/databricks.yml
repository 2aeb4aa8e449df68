# A monthly job, with a task for each stage. See docs/databricks.md.
bundle:
  name: sociolect

variables:
  schema:
    description: CATALOG.SCHEMA for the tables
  files:
    description: A volume's folder for models, reports and scratch data, such as /Volumes/CATALOG/SCHEMA/files
  landing:
    description: The volume's folder where dumps arrive
  secret:
    description: SCOPE/KEY of the secret that holds the pseudonym key
    default: sociolect/key
  cpu_node:
    default: r6id.4xlarge
  gpu_node:
    default: g6.4xlarge

sync:
  paths: [., ../../conf, ../../notebooks]

artifacts:
  sociolect:
    type: whl
    path: ../..
    build: uv build --wheel

resources:
  jobs:
    monthly:
      name: sociolect monthly
      max_concurrent_runs: 1
      queue: { enabled: true }
      timeout_seconds: 172800
      schedule: { quartz_cron_expression: "0 0 3 15 * ?", timezone_id: UTC }

      # A job cluster runs from its first task to its last, so one CPU cluster would idle beside the GPUs.
      job_clusters:
        - job_cluster_key: cpu_before
          new_cluster: &cpu
            spark_version: 17.3.x-cpu-ml-scala2.13
            node_type_id: ${var.cpu_node}
            num_workers: 8
            data_security_mode: SINGLE_USER
            spark_conf:
              spark.executor.memory: 48g # the rest is for Python's workers
              spark.sql.session.timeZone: UTC
            spark_env_vars:
              SOCIOLECT_KEY: "{{secrets/${var.secret}}}"
        - job_cluster_key: gpu
          new_cluster:
            spark_version: 17.3.x-gpu-ml-scala2.13
            node_type_id: ${var.gpu_node}
            driver_node_type_id: ${var.gpu_node}
            num_workers: 8
            data_security_mode: SINGLE_USER
            spark_conf:
              spark.executor.memory: 20g
              spark.sql.session.timeZone: UTC
              # Four tasks share a card, so that it works while they tokenise.
              spark.task.resource.gpu.amount: "0.25"
              spark.task.cpus: "4"
        - job_cluster_key: cpu_after
          new_cluster: *cpu

      tasks:
        - task_key: ingest
          job_cluster_key: cpu_before
          libraries: &wheel
            - whl: ../../dist/*.whl
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters:
              - ingest
              - ${var.landing}
              - &schema --schema=${var.schema}
              - &files --warehouse=${var.files}
              - &config --config=${workspace.file_path}/conf/cluster.toml
              - &model --set=senses.model=${var.files}/encoders/bert-base-uncased
        - task_key: corpus
          depends_on: [{ task_key: ingest }]
          job_cluster_key: cpu_before
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=corpus, *schema, *files, *config, *model]
        - task_key: words
          depends_on: [{ task_key: corpus }]
          job_cluster_key: cpu_before
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=words, *schema, *files, *config, *model]
        - task_key: contexts
          depends_on: [{ task_key: words }]
          job_cluster_key: cpu_before
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=contexts, *schema, *files, *config, *model]
        - task_key: senses
          depends_on: [{ task_key: contexts }]
          job_cluster_key: gpu
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=senses, *schema, *files, *config, *model]
        - task_key: jargon
          depends_on: [{ task_key: senses }]
          job_cluster_key: cpu_after
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=jargon, *schema, *files, *config, *model]
        - task_key: social
          depends_on: [{ task_key: jargon }]
          job_cluster_key: cpu_after
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=social, *schema, *files, *config, *model]
        - task_key: bias
          depends_on: [{ task_key: social }]
          job_cluster_key: cpu_after
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=bias, *schema, *files, *config, *model]
        - task_key: trends
          depends_on: [{ task_key: bias }]
          job_cluster_key: cpu_after
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=trends, *schema, *files, *config, *model]
        - task_key: report
          depends_on: [{ task_key: trends }]
          job_cluster_key: cpu_after
          libraries: *wheel
          python_wheel_task:
            package_name: sociolect
            entry_point: sociolect-task
            parameters: [update, --only=report, *schema, *files, *config, *model]
