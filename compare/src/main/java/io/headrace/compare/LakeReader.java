package io.headrace.compare;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads the tables of a warehouse folder with pyiceberg. */
record LakeReader(Path warehouse) {
    private static final String OPEN = """
            import sys, time, pyarrow.compute
            from pyiceberg.catalog import load_catalog
            catalog = load_catalog("headrace", uri="sqlite:///" + sys.argv[1] + "/catalog.db")
            """;

    private static final String TOTALS = """
            values = catalog.load_table(sys.argv[2]).scan(selected_fields=[sys.argv[3]]).to_arrow()[0]
            print("result", len(values), pyarrow.compute.sum(values).as_py() or 0)
            """;

    private static final String TIMES = """
            import polars
            readers = [lambda table: table.scan().to_arrow(), lambda table: polars.scan_iceberg(table).collect()]
            for _ in range(int(sys.argv[2])):
                for read in readers:
                    for name in sys.argv[3:]:
                        started = time.perf_counter_ns()
                        read(catalog.load_table(name))
                        print("result", time.perf_counter_ns() - started)
            """;

    /** The Python that has pyiceberg. */
    static Path python() throws IOException {
        try {
            return InstalledPrograms.require("pyiceberg", "").resolveSibling("python");
        } catch (IOException e) {
            throw new IOException(
                    "pyiceberg was not found. Install it with pyarrow, sqlalchemy and polars, and put it on the path.",
                    e);
        }
    }

    /** What a table lacks or has too much of, by the number of its rows and the sum of one column. */
    Results.Losses check(String table, String column, long rows, long sum) throws IOException {
        List<Long> found = run(TOTALS, table, column);
        long more = found.get(0) - rows;
        return new Results.Losses(rows, Math.max(0, -more), more == 0 && found.get(1) != sum ? 1 : Math.max(0, more));
    }

    /** The nanoseconds of full reads. In each round, pyiceberg reads both tables, and then Polars does. */
    List<Long> timeReads(int rounds, String table, String other) throws IOException {
        return run(TIMES, Integer.toString(rounds), table, other);
    }

    private List<Long> run(String script, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(python().toString(), "-c", OPEN + script, warehouse.toString()));
        command.addAll(List.of(arguments));
        try (ServerProcess reader = new ServerProcess(warehouse, command)) {
            reader.awaitEnd();
            return reader.output()
                    .lines()
                    .filter(line -> line.startsWith("result "))
                    .flatMap(line -> Stream.of(line.split(" ", -1)).skip(1))
                    .map(Long::valueOf)
                    .toList();
        }
    }
}
