import pandas as pd

from fairrep.data.checksums import checked
from fairrep.data.cifar import read_cifar_folder
from fairrep.features.extract import extract_features, top1_accuracy
from fairrep.features.resnet import load_weights
from fairrep.files import write_csv
from fairrep.jobs import start_job
from fairrep.store import save_tree

start_job(snakemake)
model = load_weights(snakemake.input.weights)
parts, accuracies = {}, []
for name, images in read_cifar_folder(checked(snakemake.input.download)).items():
    features = extract_features(model, images.pixels, device=snakemake.params.device)
    parts[name] = {"x": features, "y": images.coarse, "s": images.fine}
    accuracies.append({"part": name, "top1_accuracy": top1_accuracy(model, features, images.fine)})
save_tree(snakemake.output.features, parts)
write_csv(snakemake.output.accuracy, pd.DataFrame(accuracies))
