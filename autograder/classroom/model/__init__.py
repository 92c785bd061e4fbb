"""What a class is: its attempts, staff's decisions, and the standings that follow from them."""
