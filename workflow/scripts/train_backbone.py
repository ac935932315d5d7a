from fairrep.data.checksums import checked
from fairrep.data.cifar import read_cifar_folder
from fairrep.features.resnet import save_weights
from fairrep.features.train import Recipe, train_backbone
from fairrep.jobs import start_job

start_job(snakemake)
images = read_cifar_folder(checked(snakemake.input[0]))
model = train_backbone(
    images["train"],
    images["validation"],
    Recipe(**snakemake.params.recipe),
    snakemake.config["backbone"]["checkpoints"],
    device=snakemake.params.device,
)
save_weights(model, snakemake.output[0])
