// The peer of the navigation rows: Recast's tiled bake and Detour's paths, on one thread.
//
// It reads a job from the file that it is given, and then answers each line of its input with one of its own:
//
//     bake   ->  seconds, walkable square metres
//     paths  ->  seconds, then each pair's length in x and z, or -1
//
// Sorting triangles into tiles is not timed, and neither is joining tiles into a mesh.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "DetourNavMesh.h"
#include "DetourNavMeshBuilder.h"
#include "DetourNavMeshQuery.h"
#include "Recast.h"

namespace {

using Clock = std::chrono::steady_clock;
using TileKey = std::pair<int, int>;

// Lengths are in metres. All are floats, so that the file is one array of them and one of indices.
struct Settings {
    float cell_size, cell_height, tile_cells, height, radius, climb, slope, min_island;
    // Watershed regions give Detour its best mesh; monotone ones are the quickest to bake.
    float watershed;
    // The tiles to bake, from the first to the last.
    float first[2], last[2];
};

template <typename T>
std::vector<T> read_array(std::istream& file) {
    std::uint64_t count = 0;
    file.read(reinterpret_cast<char*>(&count), sizeof count);
    std::vector<T> items(count);
    file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
    return items;
}

void require(bool holds, const char* what) {
    if (!holds) throw std::runtime_error(what);
}

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

class Peer {
public:
    explicit Peer(std::istream& file)
        : settings(read_array<Settings>(file).at(0)),
          positions(read_array<float>(file)),
          pairs(read_array<float>(file)),
          radius(static_cast<int>(std::ceil(settings.radius / settings.cell_size - 1e-4f))),
          border(radius + 3),
          tile_size(settings.tile_cells * settings.cell_size),
          shift(settings.cell_size / 2) {
        rcCalcBounds(positions.data(), static_cast<int>(positions.size() / 3), low, high);
        sort_into_tiles(read_array<int>(file));
    }

    void bake() {
        baked.clear();
        area = 0;
        const auto start = Clock::now();
        for (const auto& [key, triangles] : bins) bake_tile(key, triangles);
        std::cout << seconds_since(start) << ' ' << area << std::endl;
    }

    void paths() {
        if (!is_joined) join();
        const float reach[3] = {settings.height, 2 * settings.height, settings.height};
        const dtQueryFilter filter;
        std::vector<double> lengths;
        lengths.reserve(pairs.size() / 6);
        const auto start = Clock::now();
        for (std::size_t at = 0; at < pairs.size(); at += 6) {
            dtPolyRef ends[2] = {0, 0};
            float points[2][3];
            for (int end = 0; end < 2; ++end) query.findNearestPoly(&pairs[at + 3 * end], reach, &filter, &ends[end], points[end]);
            int polygons = 0, corners = 0;
            query.findPath(ends[0], ends[1], points[0], points[1], &filter, corridor, &polygons, LONGEST);
            if (polygons == 0 || corridor[polygons - 1] != ends[1]) {
                lengths.push_back(-1);
                continue;
            }
            query.findStraightPath(points[0], points[1], corridor, polygons, straight, nullptr, nullptr, &corners, LONGEST);
            double length = 0;
            for (int nth = 3; nth < 3 * corners; nth += 3) {
                const double x = straight[nth] - straight[nth - 3], z = straight[nth + 2] - straight[nth - 1];
                length += std::sqrt(x * x + z * z);
            }
            lengths.push_back(length);
        }
        std::cout << seconds_since(start);
        for (const double length : lengths) std::cout << ' ' << length;
        std::cout << std::endl;
    }

private:
    static constexpr int LONGEST = 4096;

    struct Baked {
        std::unique_ptr<unsigned char, void (*)(void*)> bytes;
        int size;
    };

    void sort_into_tiles(const std::vector<int>& indices) {
        const float margin = static_cast<float>(border) * settings.cell_size;
        for (std::size_t at = 0; at < indices.size(); at += 3) {
            int first[2], last[2];
            for (int axis = 0; axis < 2; ++axis) {
                const auto of = [&](int corner) { return positions[3 * indices[at + corner] + 2 * axis]; };
                const auto [least, most] = std::minmax({of(0), of(1), of(2)});
                first[axis] = static_cast<int>(std::max(std::floor((least + shift - margin) / tile_size), settings.first[axis]));
                last[axis] = static_cast<int>(std::min(std::floor((most + shift + margin) / tile_size), settings.last[axis]));
            }
            for (int z = first[1]; z <= last[1]; ++z) {
                for (int x = first[0]; x <= last[0]; ++x) {
                    auto& bin = bins[{x, z}];
                    bin.insert(bin.end(), &indices[at], &indices[at] + 3);
                }
            }
        }
    }

    void bake_tile(TileKey key, const std::vector<int>& triangles) {
        const float cs = settings.cell_size, ch = settings.cell_height, margin = static_cast<float>(border) * cs;
        const int height = static_cast<int>(std::ceil(settings.height / ch - 1e-4f));
        const int climb = static_cast<int>(settings.climb / ch + 1e-4f);
        const int side = static_cast<int>(settings.tile_cells) + 2 * border;
        const int count = static_cast<int>(triangles.size() / 3), vertices = static_cast<int>(positions.size() / 3);
        const float min[3] = {static_cast<float>(key.first) * tile_size - shift - margin, low[1],
                              static_cast<float>(key.second) * tile_size - shift - margin};
        const float max[3] = {min[0] + static_cast<float>(side) * cs, high[1] + ch, min[2] + static_cast<float>(side) * cs};

        rcHeightfield solid;
        require(rcCreateHeightfield(&context, solid, side, side, min, max, cs, ch), "heightfield");
        areas.assign(static_cast<std::size_t>(count), 0);
        rcMarkWalkableTriangles(&context, settings.slope, positions.data(), vertices, triangles.data(), count, areas.data());
        require(rcRasterizeTriangles(&context, positions.data(), vertices, triangles.data(), areas.data(), count, solid, climb), "raster");
        rcFilterLowHangingWalkableObstacles(&context, climb, solid);
        rcFilterLedgeSpans(&context, height, climb, solid);
        rcFilterWalkableLowHeightSpans(&context, height, solid);

        rcCompactHeightfield open;
        require(rcBuildCompactHeightfield(&context, height, climb, solid, open), "compact");
        if (open.spanCount == 0) return;
        require(rcErodeWalkableArea(&context, radius, open), "erode");
        const int smallest = static_cast<int>(std::lround(settings.min_island / (cs * cs))), merged = 400;
        require(settings.watershed != 0
                    ? rcBuildDistanceField(&context, open) && rcBuildRegions(&context, open, border, smallest, merged)
                    : rcBuildRegionsMonotone(&context, open, border, smallest, merged),
                "regions");
        rcContourSet contours;
        require(rcBuildContours(&context, open, 1.3f, 0, contours), "contours");
        if (contours.nconts == 0) return;
        rcPolyMesh polygons;
        require(rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, polygons), "polygons");
        const std::unique_ptr<rcPolyMeshDetail, void (*)(rcPolyMeshDetail*)> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
        require(rcBuildPolyMeshDetail(&context, polygons, open, 6 * cs, ch, *detail), "detail");
        if (polygons.npolys > 0) write_tile(key, polygons, *detail);
    }

    void write_tile(TileKey key, rcPolyMesh& polygons, const rcPolyMeshDetail& detail) {
        for (int nth = 0; nth < polygons.npolys; ++nth) {
            polygons.flags[nth] = 1;
            const unsigned short* corners = &polygons.polys[2 * nth * polygons.nvp];
            const auto at = [&](int corner, int axis) { return polygons.verts[3 * corners[corner] + axis] - polygons.verts[3 * corners[0] + axis]; };
            for (int corner = 2; corner < polygons.nvp && corners[corner] != RC_MESH_NULL_IDX; ++corner) {
                area += std::abs(at(corner - 1, 0) * at(corner, 2) - at(corner, 0) * at(corner - 1, 2)) * polygons.cs * polygons.cs / 2;
            }
        }
        dtNavMeshCreateParams tile{};
        tile.verts = polygons.verts;
        tile.vertCount = polygons.nverts;
        tile.polys = polygons.polys;
        tile.polyAreas = polygons.areas;
        tile.polyFlags = polygons.flags;
        tile.polyCount = polygons.npolys;
        tile.nvp = polygons.nvp;
        tile.detailMeshes = detail.meshes;
        tile.detailVerts = detail.verts;
        tile.detailVertsCount = detail.nverts;
        tile.detailTris = detail.tris;
        tile.detailTriCount = detail.ntris;
        tile.walkableHeight = settings.height;
        tile.walkableRadius = settings.radius;
        tile.walkableClimb = settings.climb;
        tile.tileX = key.first;
        tile.tileY = key.second;
        rcVcopy(tile.bmin, polygons.bmin);
        rcVcopy(tile.bmax, polygons.bmax);
        tile.cs = polygons.cs;
        tile.ch = polygons.ch;
        tile.buildBvTree = settings.watershed != 0;
        unsigned char* bytes = nullptr;
        int size = 0;
        require(dtCreateNavMeshData(&tile, &bytes, &size), "tile");
        baked.push_back({{bytes, dtFree}, size});
    }

    void join() {
        const dtNavMeshParams layout{{-shift, 0, -shift}, tile_size, tile_size, 4096, 1024};
        require(dtStatusSucceed(mesh.init(&layout)), "mesh");
        for (const auto& tile : baked) require(dtStatusSucceed(mesh.addTile(tile.bytes.get(), tile.size, 0, 0, nullptr)), "join");
        // The usual 2,048 nodes where they are enough, since each search clears the pool.
        require(dtStatusSucceed(query.init(&mesh, baked.size() > 256 ? 65535 : 2048)), "query");
        is_joined = true;
    }

    const Settings settings;
    const std::vector<float> positions, pairs;
    const int radius, border;
    const float tile_size;
    // Both sides have the origin in the middle of a cell.
    const float shift;
    float low[3], high[3];
    std::map<TileKey, std::vector<int>> bins;
    rcContext context{false};
    std::vector<unsigned char> areas;
    std::vector<Baked> baked;
    double area = 0;
    bool is_joined = false;
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtPolyRef corridor[LONGEST];
    float straight[3 * LONGEST];
};

}  // namespace

int main(int count, char** arguments) {
    require(count == 2, "give it the file of a job");
    std::ifstream file(arguments[1], std::ios::binary);
    Peer peer(file);
    std::cout.precision(10);
    for (std::string command; std::cin >> command;) command == "bake" ? peer.bake() : peer.paths();
}
