package function

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/google/uuid"

	"github.com/winsql/winsql/internal/vector"
)

func init() {
	register("Random",
		define("rand([seed])", "A random DOUBLE from 0 up to 1.", random(0, nil, doubleType, func(source *rand.Rand, _ row) float64 {
			return source.Float64()
		})).alias("random"),
		define("randn([seed])", "A random DOUBLE from the standard normal distribution.", random(0, nil, doubleType, func(source *rand.Rand, _ row) float64 {
			return source.NormFloat64()
		})),
		define("uniform(low, high [, seed])", "A random number from low up to high; an integer if both are.", bindUniform),
		define("uuid()", "A random version 4 UUID, as text.", volatile(takes().gives(textType, perRow(func(row) (string, error) {
			return uuid.NewString(), nil
		}).total()))).alias("gen_random_uuid"),
	)
}

func volatile(bind binder) binder {
	return func(call Call) (*Bound, error) {
		bound, err := bind(call)
		if err == nil {
			bound.Volatile = true
		}
		return bound, err
	}
}

// random binds a function whose argument number seeded, if given, fixes its stream of numbers.
func random[R vector.Scalar](seeded int, params parameters, result vector.Type, draw func(*rand.Rand, row) R) binder {
	return volatile(func(call Call) (*Bound, error) {
		seed := rand.Uint64()
		if len(call.Args) > seeded {
			value, err := call.constant(seeded, longType)
			if err != nil {
				return nil, err
			}
			seed = uint64(value.Word)
			call.Now() // keeps the plan out of the cache, so that every run starts the stream again
		}
		var mu sync.Mutex
		source := rand.New(rand.NewPCG(seed, 0))
		body := perRow(func(r row) (R, error) { return draw(source, r), nil }).total()
		eachRow := body.kernel
		body.kernel = func(args []*vector.Vector, out *vector.Vector) error {
			mu.Lock()
			defer mu.Unlock()
			return eachRow(args, out)
		}
		return append(params, longType).bind(call, result, body)
	})
}

func bindUniform(call Call) (*Bound, error) {
	between := func(source *rand.Rand, r row) float64 { return r.float(0) + (r.float(1)-r.float(0))*source.Float64() }
	if t, err := CommonType(call.Args[0].Type, call.Args[1].Type); err == nil && t.IsInteger() {
		return random(2, takes(doubleType, doubleType), t, func(source *rand.Rand, r row) int64 { return int64(math.Floor(between(source, r))) })(call)
	}
	return random(2, takes(doubleType, doubleType), doubleType, between)(call)
}
