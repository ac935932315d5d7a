from pathlib import Path

from fairrep.core.devices import record_device
from fairrep.images.cifar import read_cifar_folder
from fairrep.images.resnet import save_weights
from fairrep.images.train import Recipe, train_backbone
from fairrep.studies.data.checksums import checked
from fairrep.studies.jobs import start_job

start_job(snakemake)
record_device(snakemake.params.device, snakemake.log.device)
images = read_cifar_folder(checked(snakemake.input[0]))
model = train_backbone(
    images["train"],
    images["validation"],
    Recipe(**snakemake.params.recipe),
    # A checkpoint of other code would be restored as finished, and its weights published again.
    Path(snakemake.config["backbone"]["checkpoints"], snakemake.params.code),
    device=snakemake.params.device,
)
save_weights(model, snakemake.output[0])
