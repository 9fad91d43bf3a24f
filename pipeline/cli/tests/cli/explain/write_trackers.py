"""Logs two seeds of one method and one of another, with MLflow and with W&B, both on disk alone."""

import os
from pathlib import Path

os.environ.update(MLFLOW_ALLOW_FILE_STORE="true", MLFLOW_DISABLE_TELEMETRY="true")
os.environ.update(
    WANDB_MODE="offline", WANDB_ERROR_REPORTING="false", WANDB_SILENT="true"
)

import mlflow
import wandb

mlflow.set_tracking_uri(Path("mlruns").absolute().as_uri())
RUNS = [("ppo", 1, 1.0), ("ppo", 3, 1.0), ("sac", 1, 0.5)]

for method, seed, slope in RUNS:
    with (
        mlflow.start_run(run_name=method),
        wandb.init(name=method, config={"seed": seed}) as run,
    ):
        mlflow.log_param("seed", seed)
        for step in range(100):
            # The notes make the file longer than one of W&B's blocks.
            figures = {
                "rollout/ep_rew_mean": step * slope + seed,
                "train/loss": 1 / (step + 1),
            }
            mlflow.log_metrics(figures, step=step * 10)
            run.log(figures | {"global_step": step * 10, "notes": "x" * 500})

with mlflow.start_run(run_name="ppo") as deleted:
    mlflow.log_param("seed", 4)
    for step in range(100):
        mlflow.log_metric("rollout/ep_rew_mean", 9000, step=step * 10)
mlflow.delete_run(deleted.info.run_id)
