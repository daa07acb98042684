package io.headrace.compare;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Debian's syslog-ng, installed or only unpacked below {@code root}. Installing it removes rsyslog, so unpacking is often the
 * better choice.
 */
record SyslogNg(Path root) {
    static final String NAME = "syslog-ng";

    private static final String ROOT_VARIABLE = "HEADRACE_SYSLOG_NG_ROOT";
    private static final String PROGRAM = "usr/sbin/syslog-ng";

    /**
     * The parsers are those of syslog-ng's own apache-accesslog-parser, less its attempt at a virtual host. The window, the
     * batches and the disk buffer's copy in memory are larger than by default, which makes it faster. Flow control keeps it
     * from dropping lines when its disk buffer is full.
     */
    private static final String CONFIG = """
            @version: 3.38
            options { stats-freq(0); log-msg-size(65536); };
            log {
              source {
                wildcard-file(base-dir("%1$s") filename-pattern("*.log") max-files(1) flags(no-parse)
                              log-fetch-limit(1000) log-iw-size(10000));
              };
              parser {
                csv-parser(dialect(escape-double-char) delimiters(" ") quote-pairs('""[]')
                           columns("clientip", "ident", "auth", "time", "rawrequest", "response", "bytes", "referrer", "agent"));
                csv-parser(template("${rawrequest}") dialect(escape-none) delimiters(" ") columns("verb", "request", "protocol"));
                date-parser(format("%%d/%%b/%%Y:%%H:%%M:%%S %%z") template("${time}"));
              };
              destination {
                file("%2$s/access.json" template("$(format-json %4$s)\\n") flush-lines(1000)
                     disk-buffer(reliable(yes) dir("%3$s") disk-buf-size(134217728) qout-size(10000)));
              };
              flags(flow-control);
            };
            """;

    static SyslogNg find() throws IOException {
        Path root = Path.of(Objects.requireNonNullElse(System.getenv(ROOT_VARIABLE), "/"))
                .toAbsolutePath();
        if (!Files.isExecutable(root.resolve(PROGRAM))) {
            throw new IOException(
                    "%s was not found. Install Debian's syslog-ng-core, set %s to a folder that it is unpacked in, or add --without %s."
                            .formatted(root.resolve(PROGRAM), ROOT_VARIABLE, NAME));
        }
        return new SyslogNg(root);
    }

    /** Starts it on the logs that will appear in {@code in}, with its own files in {@code folder}. */
    ServerProcess start(Path folder, Path in, Path out) throws IOException {
        String members = AccessLog.FIELDS.stream()
                .map(name -> name + "="
                        + switch (name) {
                            case "timestamp" -> "${ISODATE}";
                            case "httpversion" -> "$(substr ${protocol} 5)";
                            default -> "${" + name + "}";
                        })
                .collect(joining(" "));
        Path config = Files.writeString(folder.resolve("syslog-ng.conf"), CONFIG.formatted(in, out, folder, members));
        ServerProcess server = new ServerProcess(
                folder,
                List.of(
                        "env",
                        "LD_LIBRARY_PATH=" + foldersWith("lib*.so.*"),
                        root.resolve(PROGRAM).toString(),
                        "--foreground",
                        "--stderr",
                        "--no-caps",
                        "--module-path=" + foldersWith("libaffile.so"),
                        "--cfgfile=" + config,
                        "--persist-file=" + folder.resolve("persist"),
                        "--pidfile=" + folder.resolve("pid"),
                        "--control=" + folder.resolve("ctl")));
        server.await("syslog-ng starting up");
        return server;
    }

    /** A search path of the folders below the root's {@code lib} folders that hold such a file. */
    private String foldersWith(String glob) throws IOException {
        PathMatcher matcher = root.getFileSystem().getPathMatcher("glob:" + glob);
        Stream.Builder<String> folders = Stream.builder();
        for (Path lib : List.of(root.resolve("usr/lib"), root.resolve("lib"))) {
            try (Stream<Path> files = Files.isDirectory(lib) ? Files.walk(lib, 3) : Stream.empty()) {
                files.filter(file -> matcher.matches(file.getFileName()))
                        .forEach(file -> folders.add(String.valueOf(file.getParent())));
            }
        }
        return folders.build().distinct().collect(joining(":"));
    }
}
