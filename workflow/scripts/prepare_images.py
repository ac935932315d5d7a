from fairrep.data.cifar import read_cifar_folder
from fairrep.data.splits import Rows, fixed_splits, save_dataset
from fairrep.logs import log_to

log_to(snakemake.log[0])
parts = {
    name: Rows(images.pixels.reshape(len(images.fine), -1), images.coarse, images.fine)
    for name, images in read_cifar_folder(snakemake.input[0]).items()
}
save_dataset(snakemake.output[0], fixed_splits(parts, snakemake.params.seeds))
