"""Adding photographs from the page: choosing or dropping them, a first look, and the job."""
