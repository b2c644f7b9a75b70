/* Stands where a worker should, and does nothing. */
int main(void) { return 0; }
