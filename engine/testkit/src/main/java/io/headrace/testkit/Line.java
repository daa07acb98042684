package io.headrace.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.kit.config.Address;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A raw connection. Each character written is one byte. */
public final class Line implements Closeable {
    private final Socket socket;
    private final BufferedReader in;

    Line(Address address) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), address.port());
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    /** The head of an ingest request. */
    public static String head(String stream, int length, String... headers) {
        return "POST /v1/records/" + stream + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + length + "\r\n"
                + Arrays.stream(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n";
    }

    public static String request(String stream, String body, String... headers) {
        return head(stream, body.length(), headers) + body;
    }

    public Line write(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        return this;
    }

    public String readLine() throws IOException {
        return in.readLine();
    }

    /** Reads up to a line that starts like this, and returns it. */
    public String readUntil(String start) throws IOException {
        for (String line = readLine(); line != null; line = readLine()) {
            if (line.startsWith(start)) {
                return line;
            }
        }
        throw new EOFException("No line started with " + start);
    }

    /** The body of the next HTTP answer. */
    public JsonNode answer() throws IOException {
        return Json.parse(readUntil("{"));
    }

    public boolean hasInput() throws IOException {
        return in.ready();
    }

    /** Half-closes, and returns what arrives until a clean close. A reset throws. */
    public List<String> finish() throws IOException {
        socket.shutdownOutput();
        return rest();
    }

    /** The same, but slow to start reading, so that the server's writes block. */
    public List<String> finishAndDawdle() throws IOException {
        socket.shutdownOutput();
        LockSupport.parkNanos(1_000_000_000);
        return rest();
    }

    public List<String> rest() throws IOException {
        List<String> lines = new ArrayList<>();
        for (String line = readLine(); line != null; line = readLine()) {
            lines.add(line);
        }
        return lines;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
