package io.headrace.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What a process takes of the machine, as Linux reports it. */
record ProcessUsage(ProcessHandle process) {
    Duration cpuTime() {
        return process.info().totalCpuDuration().orElseThrow();
    }

    double residentMebibytes() throws IOException {
        return status("VmRSS") / 1024.0;
    }

    long threads() throws IOException {
        return status("Threads");
    }

    private long status(String field) throws IOException {
        String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
        return Long.parseLong(status.replaceFirst("(?s).*" + field + ":\\s*(\\d+).*", "$1"));
    }
}
