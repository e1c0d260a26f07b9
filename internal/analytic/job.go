package analytic

// Evaluator computes a window function.
type Evaluator interface{}
