package io.headrace.plugins.formats.logs;

/** {@code format: nginx}. Its default access log is the combined format, to which its packages add the forwarded address. */
public final class NginxFormat extends ApacheFormat {
    public NginxFormat() {
        super("nginx");
    }
}
