"""Speed and memory, as ratios to Otter in the same run. docs/performance.md has the figures."""
