package main

func Example() {
	main()
	// Output:
	// fridge changed by +5.5 in minute 2
	// oven changed by -31.0 in minute 3
}
