package io.headrace.plugins.aws;

import io.headrace.kit.remote.Remote;
import java.util.concurrent.TimeoutException;
import software.amazon.awssdk.core.exception.NonRetryableException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;

/** Keeps the client from repeating a try that took a whole timeout, which would hide a frozen server for minutes. */
final class RetryLimit implements ExecutionInterceptor {
    private static final ExecutionAttribute<Long> TRIED_NANOS = new ExecutionAttribute<>("headrace.triedNanos");

    @Override
    public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes call) {
        Long triedNanos = call.getAttribute(TRIED_NANOS);
        if (triedNanos != null && System.nanoTime() - triedNanos >= Remote.TIMEOUT.toNanos()) {
            throw NonRetryableException.create("no answer in time", new TimeoutException());
        }
        call.putAttribute(TRIED_NANOS, System.nanoTime());
    }
}
