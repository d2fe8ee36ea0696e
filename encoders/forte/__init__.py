"""The FORTE tree autoencoder (Wang, Zhang, Baraniuk and Lan, IEEE Big Data 2021)."""
