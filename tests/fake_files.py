"""Small made-up files in the formats of the public data sets."""

import io
import tarfile

import numpy as np
import pandas as pd
from scipy.io import savemat


def write_adult(folder, rows=400, test_age=None):
    random = np.random.default_rng(0)
    for name, head, stop in [("adult.data", "", ""), ("adult.test", "|1x3 Cross validator\n", ".")]:
        lines = []
        for row in range(rows):
            sex, years = random.choice(["Male", "Female"]), random.integers(1, 16)
            age = test_age if test_age and stop else random.integers(17, 80)
            work = "?" if row == 0 else random.choice(["Private", "State-gov"])
            income = ">50K" if years + random.normal(0, 2) > 9 else "<=50K"
            lines.append(
                f"{age}, {work}, {random.integers(99999)}, HS-grad, {years}, Divorced, Sales, "
                f"Own-child, White, {sex}, {row % 2 * 50}, 0, 40, Peru, {income}{stop}"
            )
        (folder / name).write_text(head + "\n".join(lines) + "\n\n")


def write_german(folder, rows=300):
    random = np.random.default_rng(0)
    lines = []
    for _ in range(rows):
        months, age = random.integers(4, 60), random.integers(19, 45)
        codes = [f"A{column}{random.integers(2)}" for column in range(20)]
        codes[1], codes[4], codes[12] = months, 100 * age + random.integers(3000), age
        lines.append(" ".join(map(str, [*codes, 1 + (months + random.normal(0, 9) > 38)])))
    (folder / "german.data").write_text("\n".join(lines) + "\n")


def write_authors_german(folder):
    random = np.random.default_rng(0)
    x = random.integers(60, size=(24, 1000))
    data = np.vstack([x, x[1] + random.normal(0, 9, 1000) < 38, x[9] > 25])
    savemat(folder / "sarl-german.mat", {"Data": data.astype(np.uint8)})


def write_yaleb(folder, people=6):
    random = np.random.default_rng(0)
    faces, lights = random.uniform(0, 100, (people, 504)), random.uniform(0, 100, (5, 504))

    def images(repeats):
        person, light = np.divmod(np.arange(people * 5 * repeats) % (people * 5), 5)
        pixels = faces[person] + lights[light] + random.uniform(0, 50, (len(person), 504))
        return np.column_stack([pixels, person + 1, light + 1]).T.astype(np.uint8)

    savemat(folder / "yaleb.mat", {"D_train": images(1), "D_test": images(3)})


def write_cifar(path, order_seed=0):
    """Four fine classes in two coarse ones, told apart by their colour."""
    random = np.random.default_rng(0)
    with tarfile.open(path, "w:gz") as archive:
        for name, count in [("train.bin", 160), ("test.bin", 48)]:
            fine = np.arange(count) % 4
            colours = np.array([[150, 0, 0], [150, 150, 0], [0, 0, 150], [0, 150, 150]])[fine]
            pixels = colours.repeat(1024, axis=1) + random.integers(100, size=(count, 3072))
            records = np.column_stack([fine // 2, fine, pixels]).astype(np.uint8)
            content = np.random.default_rng(order_seed).permutation(records).tobytes()
            member = tarfile.TarInfo(f"cifar-100-binary/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def write_candidates(folder, rows=400):
    random = np.random.default_rng(0)
    index = random.random(rows).round(3)
    table = {
        "enrollee_id": range(rows),
        "city": "city_1",
        "city_development_index": index,
        "gender": np.where(index + random.normal(0, 0.1, rows) > 0.5, "Male", "Female"),
        "relevent_experience": random.choice(["Has", "No"], rows),
        "enrolled_university": random.choice(["no_enrollment", "Full time"], rows),
        "experience": random.choice(["<1", "3", "9", ">20"], rows),
        "training_hours": random.integers(300, size=rows),
        "target": random.integers(2, size=rows),
    }
    pd.DataFrame(table).to_csv(folder / "aug_train.csv", index=False)


def write_compas(folder, rows=400):
    random = np.random.default_rng(0)
    counts = ["priors_count", "juv_fel_count", "juv_misd_count", "juv_other_count"]
    table = {name: random.poisson(2, rows) for name in counts} | {
        "age": random.integers(18, 70, rows),
        "c_charge_degree": random.choice(["F", "M"], rows),
        "race": random.choice(["African-American", "Caucasian"], rows),
        "sex": random.choice(["Male", "Female"], rows),
        "days_b_screening_arrest": 0,
        "is_recid": 0,
        "score_text": "Low",
    }
    table["two_year_recid"] = (table["priors_count"] > 1) * 1
    pd.DataFrame(table).to_csv(folder / "compas-scores-two-years.csv", index=False)
