const ABOUT_TENFOLD = 11;

const time = (ms) => (ms < 1000 ? `${ms.toFixed(0)} ms` : `${(ms / 1000).toFixed(2)} s`);
/** CPU time is counted too coarsely for a short run. */
const cost = ({ wallMs, cpuMs, peakMiB }) =>
  [time(wallMs), wallMs >= 1000 && `${time(cpuMs)} of CPU`, peakMiB && `${peakMiB.toFixed(0)} MiB`]
    .filter(Boolean)
    .join(", ");
const times = (ratio) => `${ratio.toFixed(2)}×`;
const verdict = (isMet) => (isMet ? "met" : "MISSED");

/** What the gate did in its time, since one that skips its checks is quick too. */
function statuses(report) {
  const counts = new Map();
  for (const { status } of report.checks) counts.set(status, (counts.get(status) ?? 0) + 1);
  return Array.from(counts, ([status, count]) => `${count} ${status}`)
    .sort((a, b) => Number.parseInt(b, 10) - Number.parseInt(a, 10))
    .join(", ");
}

const costAndChecks = (result) => (result.report ? `${cost(result)} (${statuses(result.report)})` : cost(result));

export const SECTIONS = {
  speed: {
    headings: ["Work", "Ours", "Beside", "Theirs", "Ratio", "Goal", "Result"],
    linesOf: ({ work, mostRatio, underMiB }, [ours, ...others]) =>
      others.map((theirs) => {
        const ratio = ours.wallMs / theirs.wallMs;
        const goal = underMiB ? `${mostRatio}×, under ${underMiB} MiB` : `${mostRatio}×`;
        const isMet = ratio <= mostRatio && (!underMiB || ours.peakMiB < underMiB);
        return [work, costAndChecks(ours), theirs.label, cost(theirs), times(ratio), goal, verdict(isMet)];
      }),
  },
  launches: {
    headings: ["Run", "Launches", "Checks", "Once", "Goal", "Result"],
    linesOf({ work, mostLaunches }, [{ report, ...times }]) {
      const goal = mostLaunches ? [mostLaunches, verdict(report.launches <= mostLaunches)] : ["", ""];
      return [[work, ...(report ? [report.launches, statuses(report)] : ["", ""]), cost(times), ...goal]];
    },
  },
  memory: {
    headings: ["Replies", "Tools that answered", "Peak memory", "Goal", "Result"],
    linesOf({ work, underMB }, [{ peakMiB, report }]) {
      const peak = Math.round((peakMiB * 2 ** 20) / 1e6);
      const { answered, listed } = report.coverage;
      return [[work, answered, `${peak} MB`, `under ${underMB} MB`, verdict(peak < underMB && answered === listed)]];
    },
  },
  tenfold: {
    headings: ["Work", "Usual size", "Tenfold", "Time", "Memory", "Goal", "Result"],
    linesOf({ work }, [usual, tenfold]) {
      const growth = [tenfold.wallMs / usual.wallMs, tenfold.peakMiB / usual.peakMiB];
      const isMet = Math.max(...growth) <= ABOUT_TENFOLD;
      return [
        [work, ...[usual, tenfold].map(costAndChecks), ...growth.map(times), `${ABOUT_TENFOLD}×`, verdict(isMet)],
      ];
    },
  },
};
