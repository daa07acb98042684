package io.headrace.plugins.couchbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.headrace.rig.Project;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Runs a class's test methods in a second JVM, whose network namespace has only loopback. The methods take no
 * parameters, and no other extension or lifecycle method runs there.
 */
final class LoopbackOnly implements InvocationInterceptor, AfterAllCallback {
    private static final String PASSED = "passed";
    private static final List<String> UNSHARE = List.of(
            "sh",
            "-c",
            "PATH=$PATH:/usr/sbin exec unshare -rn sh -c 'ip link set lo up && exec \"$@\"' sh \"$@\"",
            "sh");

    private Process jvm;

    /** Reads the names of test methods, and answers each with one line. */
    public static void main(String[] arguments) throws Exception {
        PrintStream answers = System.out;
        System.setOut(System.err);
        for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
            assertThat(each.isLoopback() || !each.isUp()).as(each.getName()).isTrue();
        }
        Class<?> tests = Class.forName(arguments[0]);
        BufferedReader names = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String name = names.readLine(); name != null; name = names.readLine()) {
            try {
                tests.getDeclaredMethod(name)
                        .invoke(tests.getDeclaredConstructor().newInstance());
                answers.println(PASSED);
            } catch (ReflectiveOperationException | LinkageError e) {
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                answers.println(trace.toString().replace('\n', '\0'));
            }
        }
        Runtime.getRuntime().halt(0);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Exception {
        invocation.skip();
        Path log = Files.createDirectories(Path.of("target")).resolve("loopback-only.log");
        if (jvm == null) {
            assumeTrue(
                    start(log, "true").waitFor() == 0,
                    "This test needs unshare, ip, and the permission to create a network namespace.");
            jvm = start(
                    log,
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "@" + Project.ROOT.resolve("bin/jvm.options"),
                    "-Xmx256m",
                    "-XX:TieredStopAtLevel=1",
                    "-Dheadrace.root=" + Project.ROOT,
                    "-cp",
                    System.getProperty("java.class.path"),
                    LoopbackOnly.class.getName(),
                    method.getTargetClass().getName());
        }
        jvm.outputWriter(UTF_8)
                .append(method.getExecutable().getName())
                .append('\n')
                .flush();
        String answer = jvm.inputReader(UTF_8).readLine();
        assertThat(answer).as("the answer of the JVM whose log is %s", log).isNotNull();
        assertThat(answer.replace('\0', '\n')).isEqualTo(PASSED);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (jvm != null) {
            jvm.destroyForcibly();
        }
    }

    private static Process start(Path log, String... program) throws IOException {
        List<String> command = new ArrayList<>(UNSHARE);
        command.addAll(List.of(program));
        return new ProcessBuilder(command).redirectError(log.toFile()).start();
    }
}
