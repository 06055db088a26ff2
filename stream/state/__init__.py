"""Where state is kept between runs."""
