FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/marquee . \
 && deploy/notices.sh > /out/THIRD_PARTY_LICENSES.txt && cp LICENSE /out/ \
 && mkdir -m 700 /out/data && mkdir -m 1777 /out/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /out/ /
USER 65532:65532
ENV MARQUEE_HTTP_ADDR=0.0.0.0:8080 MARQUEE_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/marquee"]
