"""Tools that stand on the public interface, as a user's own would. None is imported until its command runs."""
