package analytic

import (
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

func init() {
	declareRank("row_number()", "The number of the row in its partition, from 1.", RowNumber, rankFunction{
		finish: func(p places, out *vector.Vector, at int) { sequence(out.Words[at:at+p.count], p.row+1, 1) },
	})
	declareRank("rank()", "One more than the number of rows before this row's peers.", Rank, rankFunction{
		peers:  true,
		finish: func(p places, out *vector.Vector, at int) { sequence(out.Words[at:at+p.count], p.first+1, p.step) },
	})
	declareRank("dense_rank()", "The number of this row's group of peers, from 1.", DenseRank, rankFunction{
		peers:  true,
		finish: func(p places, out *vector.Vector, at int) { sequence(out.Words[at:at+p.count], p.group+1, p.step) },
	}, "rank_dense")
	declareRank("percent_rank()", "The rank, scaled to run from 0 to 1.", NoRanking, rankFunction{
		peers: true, fraction: true,
		finish: func(p places, out *vector.Vector, at int) {
			shares(out.Floats()[at:at+p.count], p.first, p.step, p.size-1)
		},
	})
	declareRank("cume_dist()", "The share of the rows that come before this row or are its peers.", NoRanking, rankFunction{
		peers: true, fraction: true,
		finish: func(p places, out *vector.Vector, at int) { shares(out.Floats()[at:at+p.count], p.end, p.step, p.size) },
	})
	declareRank("ntile(n)", "The number, from 1, of the row's part when the rows are cut into n nearly equal parts.", NoRanking, rankFunction{
		tiles: true,
		finish: func(p places, out *vector.Vector, at int) {
			size, longer := p.size/p.tiles, p.size%p.tiles
			for i := range p.count {
				if row := p.row + i; row < longer*(size+1) {
					out.Words[at+i] = int64(row/(size+1) + 1)
				} else {
					out.Words[at+i] = int64(longer + (row-longer*(size+1))/max(size, 1) + 1)
				}
			}
		},
	})
}

// places says where consecutive rows stand in their partition or frame, counting from zero. They are
// all peers (step is 0), or none has a peer (step is 1).
type places struct {
	count, step     int
	row, first, end int // of the first row: itself, its first peer, and after its last peer
	group, size     int
	tiles           int
}

func sequence(out []int64, first, step int) {
	for i := range out {
		out[i] = int64(first + i*step)
	}
}

func shares(out []float64, first, step, whole int) {
	for i := range out {
		out[i] = 0
		if whole > 0 {
			out[i] = min(1, float64(first+i*step)/float64(whole))
		}
	}
}

type rankFunction struct {
	peers, fraction, tiles bool
	finish                 func(p places, out *vector.Vector, at int)
}

func declareRank(signature, help string, ranking Ranking, f rankFunction, aliases ...string) {
	args := int(vector.Bit(f.tiles))
	declare(signature, help, Function{MinArgs: args, MaxArgs: args, TakesOrder: ranking != DenseRank, Bind: func(call Call) (*Bound, error) {
		bound := &Bound{Result: f.result(), UsesPeers: f.peers, IgnoresTieOrder: f.peers, Ranking: ranking}
		bound.NewEvaluator = func() Evaluator { return &ranks{rankFunction: f} }
		if len(call.Order) > 0 {
			bound = &Bound{Result: f.result(), UsesFrame: true}
			bound.NewEvaluator = func() Evaluator { return &framedRanks{rankFunction: f, ranked: ranked{orders: call.Order}} }
		}
		if !f.tiles {
			return bound, nil
		}
		t, err := call.integer(0, "number of parts")
		if bound.Params = []vector.Type{t}; err == nil {
			err = call.refuseBelowOne(0, "number of parts")
		}
		return bound, err
	}}, aliases...)
}

func (f rankFunction) result() vector.Type {
	if f.fraction {
		return vector.Double.Type()
	}
	return vector.Int.Type()
}

// write sets the results for the rows from row on, which have the given places.
func (f *rankFunction) write(p places, job *Job, row int, out *vector.Vector, at int) error {
	if !f.tiles {
		f.finish(p, out, at)
		return nil
	}
	end := row + p.count
	if !job.Args[0].Constant {
		p.count = 1
	}
	for ; row < end; row, at, p.row = row+p.count, at+p.count, p.row+p.count {
		tiles, ok := job.Args[0].At(row)
		if ok && tiles < 1 {
			return sqlerr.New(sqlerr.Data, "the number of parts of ntile must be at least 1, not %d", tiles)
		}
		p.tiles = max(1, int(tiles))
		f.finish(p, out, at)
		for i := 0; !ok && i < p.count; i++ {
			out.SetNull(at + i)
		}
	}
	return nil
}

// ranks numbers the rows of partitions.
type ranks struct {
	rankFunction
	job Job
	// Of a partition that is streamed: the rows and the groups dropped, and how many of those rows
	// are peers of the job's first.
	rows, groups, tied int
}

func (e *ranks) Load(job Job) error {
	e.job = job
	return nil
}

func (e *ranks) Evaluate(r *Request, out *vector.Vector) (err error) {
	out.Reset(e.result(), r.Hi-r.Lo)
	peers, firstGroup := e.job.Peers, 0
	e.job.Partitions.Each(r.Lo, r.Hi, func(start, end, from, to int) {
		base := e.rows - start
		p := places{count: to - from, step: 1, row: base + from, size: max(end-start, e.job.Total)}
		if !e.peers {
			if failed := e.write(p, &e.job, from, out, from-r.Lo); failed != nil {
				err = failed
			}
			return
		}
		group := firstGroup
		if from == r.Lo {
			firstGroup, group = peers.Find(start), peers.Find(from)
		}
		for ; from < to; from += p.count {
			lo, hi := int(peers[group]), int(peers[group+1])
			p.first, p.end, p.group = base+lo, base+hi, e.groups+group-firstGroup
			p.count, p.step = min(hi, to)-from, 0
			if group++; lo == 0 {
				p.first -= e.tied
			} else if hi == lo+1 {
				for p.step = 1; from+p.count < to && peers[group+1] == peers[group]+1; group++ {
					p.count++
				}
			}
			e.finish(p, out, from-r.Lo)
		}
		firstGroup = group
	})
	return err
}

func (e *ranks) Settled() int {
	if e.fraction {
		return int(e.job.Peers[e.job.Peers.Count()-1])
	}
	return e.job.Len
}

func (e *ranks) Needs(row int) int { return max(0, row-1) }

func (e *ranks) Drop(row int) {
	if e.rows += row; e.peers {
		group := e.job.Peers.Find(row)
		if e.groups += group; group > 0 {
			e.tied = 0
		}
		e.tied += row - int(e.job.Peers[group])
	}
}
