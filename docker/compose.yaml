# A Dask scheduler and workers, on a network that nothing outside can reach:
#   docker compose -f docker/compose.yaml up --build --detach --scale worker=4
#   docker compose -f docker/compose.yaml run --rm --user "$(id -u)" --volume "$PWD:/work" client \
#       sweep scenario=multitier seed=1,2,3,4 cluster=tcp://scheduler:8786
x-image: &image
  image: slicecosim
  build: {context: .., dockerfile: docker/Dockerfile}
services:
  scheduler:
    <<: *image
    entrypoint: [dask, scheduler, --no-dashboard]
  worker:
    <<: *image
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --memory-limit, "0"]
    depends_on: [scheduler]
  client:
    <<: *image
    profiles: [client]
networks:
  default:
    internal: true
