"""The formula BERT of Dadure, Pakray and Bandyopadhyay (CLEF 2021)."""
