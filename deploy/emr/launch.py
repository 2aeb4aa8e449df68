"""Starts an EMR cluster for one update, or schedules one for every month. See docs/emr.md."""

import argparse
import json
from typing import Any

HOME = "/mnt/sociolect"  # where bootstrap.sh unpacks the environment
CORES = 16  # of a worker node
# Four tasks share a card, so that it works while they tokenise.
GPU_CONF = {
    "spark.executor.resource.gpu.amount": "1",
    "spark.executor.resource.gpu.discoveryScript": "/usr/lib/spark/scripts/gpu/getGpusResources.sh",
    "spark.task.resource.gpu.amount": "0.25",
    "spark.task.cpus": "4",
}


def cluster(options: argparse.Namespace) -> dict[str, Any]:
    """RunJobFlow's request. The cluster ends after its last step, or its first failure."""
    nodes = {"MASTER": (options.primary_node, 1), "CORE": (options.worker_node, options.workers)}
    return {
        "Name": options.name,
        "ReleaseLabel": "emr-7.13.0",
        "Applications": [{"Name": "Hadoop"}, {"Name": "Spark"}],
        "ServiceRole": options.service_role,
        "JobFlowRole": options.instance_profile,
        "Tags": [{"Key": "for-use-with-amazon-emr-managed-policies", "Value": "true"}],
        "LogUri": f"{options.root}/logs/",
        "EbsRootVolumeSize": 50,
        "Instances": {
            "Ec2SubnetId": options.subnet,
            "KeepJobFlowAliveWhenNoSteps": False,
            "InstanceGroups": [
                {"InstanceRole": role, "InstanceType": kind, "InstanceCount": count}
                for role, (kind, count) in nodes.items()
            ],
        },
        "BootstrapActions": [
            {
                "Name": "environment",
                "ScriptBootstrapAction": {
                    "Path": f"{options.root}/code/bootstrap.sh",
                    "Args": [f"{options.root}/code/environment.tar"],
                },
            }
        ],
        "Configurations": configurations(options.workers),
        "StepConcurrencyLevel": 1,
        "Steps": [
            step(options, "ingest,corpus,words,contexts", {}, f"{options.root}/landing"),
            step(options, "senses", GPU_CONF),
            step(options, "jargon,social,bias,trends,report", {}),
        ],
    }


def step(options: argparse.Namespace, stages: str, conf: dict[str, str], *inputs: str) -> dict[str, Any]:
    arguments = [
        *("bash", f"{HOME}/submit.sh", options.name, options.secret),
        *(word for key, value in conf.items() for word in ("--conf", f"{key}={value}")),
        *(f"{HOME}/jobs/update.py", *inputs, f"--only={stages}"),
        f"--warehouse={options.root}/warehouse",
        f"--config={HOME}/conf/cluster.toml",
        f"--set=senses.model={options.root}/encoders/bert-base-uncased",
    ]
    return {
        "Name": stages,
        "ActionOnFailure": "TERMINATE_CLUSTER",
        "HadoopJarStep": {"Jar": "command-runner.jar", "Args": arguments},
    }


def configurations(workers: int) -> list[dict[str, Any]]:
    def section(name: str, properties: dict[str, str], *inner: dict[str, Any]) -> dict[str, Any]:
        return {"Classification": name, "Properties": properties, "Configurations": list(inner)}

    spark = {
        "spark.pyspark.python": f"{HOME}/bin/python",
        "spark.executorEnv.XDG_CACHE_HOME": f"{HOME}/cache",
        "spark.executorEnv.TRITON_CACHE_DIR": f"{HOME}/cache/triton",
        "spark.sql.session.timeZone": "UTC",
        "spark.driver.memory": "16g",
        # Work is shared out by the number of cores, which must therefore be known from the start.
        "spark.dynamicAllocation.enabled": "false",
        "spark.default.parallelism": str(workers * CORES),
        "spark.sql.shuffle.partitions": str(8 * workers * CORES),
        "spark.executor.instances": str(workers),
        "spark.executor.cores": str(CORES),
        "spark.executor.memory": "20g",
        "spark.executor.memoryOverhead": "28g",  # Python's workers
    }
    node, executor = "yarn.nodemanager", "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor"
    yarn = {
        "yarn.resource-types": "yarn.io/gpu",
        f"{node}.resource-plugins": "yarn.io/gpu",
        f"{node}.resource-plugins.gpu.allowed-gpu-devices": "auto",
        f"{node}.resource-plugins.gpu.path-to-discovery-executables": "/usr/bin",
        # One more than it has, or the application's master would keep an executor off its node.
        f"{node}.resource.cpu-vcores": str(CORES + 1),
        f"{node}.container-executor.class": executor,
        f"{node}.linux-container-executor.cgroups.mount": "true",
        f"{node}.linux-container-executor.cgroups.mount-path": "/yarn-cgroup",
        f"{node}.linux-container-executor.cgroups.hierarchy": "yarn",
    }
    calculator = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
    return [
        section("delta-defaults", {"delta.enabled": "true"}),
        section("spark-defaults", spark),
        section("yarn-site", yarn),
        section("capacity-scheduler", {"yarn.scheduler.capacity.resource-calculator": calculator}),
        section(
            "container-executor",
            {},
            section("gpu", {"module.enabled": "true"}),
            section("cgroups", {"root": "/yarn-cgroup", "yarn-hierarchy": "yarn"}),
        ),
    ]


def schedule(options: argparse.Namespace) -> dict[str, Any]:
    """EventBridge Scheduler's CreateSchedule, for the 15th of each month."""
    return {
        "Name": options.name,
        "ScheduleExpression": "cron(0 3 15 * ? *)",
        "FlexibleTimeWindow": {"Mode": "OFF"},
        "Target": {
            "Arn": "arn:aws:scheduler:::aws-sdk:emr:runJobFlow",
            "RoleArn": options.scheduler_role,
            "Input": json.dumps(cluster(options)),
        },
    }


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=lambda url: url.rstrip("/"), help="holds code, landing and warehouse")
    parser.add_argument("--subnet", required=True)
    parser.add_argument("--scheduler-role", help="an ARN: schedule it monthly, in place of running it now")
    parser.add_argument("--name", default="sociolect", help="one cluster of this name may run at a time")
    parser.add_argument("--secret", default="sociolect/key", help="the pseudonym key, in Secrets Manager")
    parser.add_argument("--service-role", default="EMR_DefaultRole_V2")
    parser.add_argument("--instance-profile", default="EMR_EC2_DefaultRole")
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--worker-node", default="g6.4xlarge", help="with 16 cores, 64 GiB and one GPU")
    parser.add_argument("--primary-node", default="r6i.2xlarge")
    return parser.parse_args(arguments)


if __name__ == "__main__":
    import boto3

    given = parse()
    if given.scheduler_role:
        print(boto3.client("scheduler").create_schedule(**schedule(given))["ScheduleArn"])
    else:
        print(boto3.client("emr").run_job_flow(**cluster(given))["JobFlowId"])
