import pandas as pd

from fairrep.core.devices import record_device
from fairrep.core.files import write_csv
from fairrep.core.store import save_tree
from fairrep.images.cifar import read_cifar_folder
from fairrep.images.extract import extract_features, top1_accuracy
from fairrep.images.resnet import load_weights
from fairrep.studies.data.checksums import checked
from fairrep.studies.jobs import start_job

start_job(snakemake)
record_device(snakemake.params.device, snakemake.log.device)
model = load_weights(snakemake.input.weights)
parts, accuracies = {}, []
for name, images in read_cifar_folder(checked(snakemake.input.download)).items():
    features = extract_features(model, images.pixels, device=snakemake.params.device)
    parts[name] = {"x": features, "y": images.coarse, "s": images.fine}
    accuracies.append({"part": name, "top1_accuracy": top1_accuracy(model, features, images.fine)})
save_tree(snakemake.output.features, parts)
write_csv(snakemake.output.accuracy, pd.DataFrame(accuracies))
