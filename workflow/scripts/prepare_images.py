from fairrep.core.splits import Rows, fixed_splits, save_dataset
from fairrep.images.cifar import read_cifar_folder
from fairrep.studies.data.checksums import checked
from fairrep.studies.jobs import start_job

start_job(snakemake)
parts = {
    name: Rows.of_classes(images.pixels.reshape(len(images.fine), -1), images.coarse, images.fine)
    for name, images in read_cifar_folder(checked(snakemake.input[0])).items()
}
save_dataset(snakemake.output[0], fixed_splits(parts, snakemake.params.seeds))
