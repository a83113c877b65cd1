dataset_path: json
test_split: test
